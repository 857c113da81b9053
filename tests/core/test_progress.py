from datetime import timedelta

from finreason.core.progress import Pace


def test_time_left_goes_by_the_work_done_since_the_first_report():
    pace = Pace(clock=iter([0, 30, 40, 50, 60]).__next__)
    assert pace.time_left("resumed", 50, 100) is None
    assert pace.time_left("resumed", 60, 100) == timedelta(seconds=120)
    assert pace.time_left("another", 70, 100) is None
    assert pace.time_left("resumed", 100, 100) == timedelta(0)
    assert pace.time_left("resumed", 101, 100) is None
