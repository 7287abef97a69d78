import psutil

from benchmarks.classroom import visit_together


def test_thirty_visitors_at_once_on_loopback_only(server):
    address, process = server
    listening = psutil.Process(process).net_connections()
    assert {c.laddr.ip for c in listening if c.status == "LISTEN"} <= {"127.0.0.1", "::1"}
    assert visit_together(address, 30) == 30
