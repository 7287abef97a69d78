"""One colour for each meaning, and colour maps that colour-blind readers can follow."""

import numpy as np

RECEPTOR, LIGAND = "#1f78d1", "#e07b00"
PARTNERS = (RECEPTOR, LIGAND)
TRUE, FALSE, UNKNOWN = "#009e73", "#cc4f9b", "#8a8f9c"  # false is also dashed, and true solid
TERMS = {"centre": "#8b5cf6", "neighbours": "#0e9db0", "edges": "#b58900", "bias": "#8a8f9c"}
SELECTED = TERMS["centre"]
SERIES = ("#5b5bd6", "#44aa99", "#cc6677", "#999933", "#66aadd", "#aa4499")
HOPS = (SELECTED, TERMS["neighbours"], "#5cc863", "#e3c51b", "#c98f5a", "#8c6d62", "#7f7f7f")

PARTNER_RAMPS = (("#d3dce8", "#5aa2ea", "#06357f"), ("#eadfd0", "#f59a23", "#8f2d00"))
SEQUENTIAL = ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")  # viridis
DIVERGING = ("#2166ac", "#92c5de", "#f0f0f0", "#f4a582", "#b2182b")
_HEAT = {  # by (signed, dark); zero melts into the card
    (False, False): ("#fdfbf7", "#fdeccb", "#f8c58c", "#e9785f", "#992a7d", "#22104d"),
    (False, True): ("#1c2130", "#38225e", "#7d2a7e", "#cf4f6a", "#f9a060", "#fdf3c0"),
    (True, False): DIVERGING,
    (True, True): ("#9fd0ff", "#3273b8", "#232937", "#b8433f", "#ffb59c"),
}

THEMES = {
    False: {
        "page": "#f2f4f8", "card": "#ffffff", "text": "#1c2230", "muted": "#5b6475",
        "line": "#d9dee7", "accent": "#5b3fd6", "tint": "#ece8fd", "alarm": "#b3261e",
    },
    True: {
        "page": "#0e1117", "card": "#181d27", "text": "#e6e9f0", "muted": "#9ba5b7",
        "line": "#323a49", "accent": "#b3a1ff", "tint": "#322b57", "alarm": "#ff9c92",
    },
}  # fmt: skip


def theme_styles(dark: bool) -> dict[str, str]:
    """CSS for a container; its variables reach everything inside."""
    theme = THEMES[dark]
    return {f"--gv-{name}": colour for name, colour in theme.items()} | {
        "--bokeh-base-font": "-apple-system, 'Segoe UI', Helvetica, Arial, sans-serif",
        "color": theme["text"],
        "color-scheme": "dark" if dark else "light",
    }


def rgb(*colours: str) -> np.ndarray:
    return np.array([list(bytes.fromhex(colour[1:])) for colour in colours], float)


def shade(values: np.ndarray, ramp: tuple[str, ...], low: float, high: float) -> np.ndarray:
    """(values, 3) in 0 to 255."""
    stops = np.linspace(low, high if high > low else low + 1, len(ramp))
    return np.stack([np.interp(values, stops, channel) for channel in rgb(*ramp).T], axis=-1)


def hexes(colours: np.ndarray) -> list[str]:
    text = colours.round().astype(np.uint8).tobytes().hex()
    return [f"#{text[k : k + 6]}" for k in range(0, len(text), 6)]


def heat(dark: bool, signed: bool = False) -> list[str]:
    """The 64 colours of a heat map."""
    return hexes(shade(np.arange(64), _HEAT[signed, dark], 0, 63))
