"""One self-contained HTML page for the person who must sign off a deployment."""

from tensorloc.report.page import report_html

__all__ = ["report_html"]
