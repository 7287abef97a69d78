"""panel serve apps/explorer.py [--args --benchmark DIR --model FILE --plugin FILE.py]"""

import sys

from gcnviz.dashboard.explorer import explorer_page
from gcnviz.dashboard.settings import settings_from

explorer_page(settings_from(tuple(sys.argv[1:]))).servable(title="gcnviz")
