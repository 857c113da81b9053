from datetime import timedelta

from finreason.core.progress import Pace


def test_time_left_goes_by_the_work_done_since_the_first_report():
    pace = Pace(clock=iter([0, 30, 40, 50, 60]).__next__)
    assert pace.time_left("resumed", 50, 100) is None
    assert pace.time_left("resumed", 60, 100) == timedelta(seconds=120)
    assert pace.time_left("another", 70, 100) is None
    assert pace.time_left("resumed", 100, 100) == timedelta(0)
    assert pace.time_left("resumed", 101, 100) is None


def test_an_activity_that_begins_again_is_timed_afresh():
    pace = Pace(clock=iter([0, 100, 5000, 5010]).__next__)
    pace.time_left("training", 1, 101)
    pace.time_left("training", 101, 101)
    assert pace.time_left("training", 1, 101) is None
    assert pace.time_left("training", 11, 101) == timedelta(seconds=90)
