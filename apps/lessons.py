"""panel serve apps/lessons.py"""

from gcnviz.dashboard.lessons import lessons_page

lessons_page().servable(title="gcnviz lessons")
