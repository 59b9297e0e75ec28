import logging

from prove2me.logs import AdminMail


def test_a_run_of_503s_sends_one_email_a_minute(settings, mailoutbox):
    settings.ADMINS = [("Ada", "ada@example.org")]
    handler = AdminMail()
    for second, status in [(0, 503), (1, 503), (2, 500), (59, 503), (61, 503)]:
        handler.emit(logging.makeLogRecord({"msg": f"at {second}", "created": 1000 + second, "status_code": status}))
    assert [each.body for each in mailoutbox] == ["at 0", "at 2", "at 61"]
