"""The errors that gcnviz raises on purpose."""


class GcnvizError(ValueError):
    """Input that cannot be used. The message is one line, written for the user."""


class DownloadError(GcnvizError):
    """Something that has to be fetched could not be."""
