"""What people do to published work: edit, deprecate, vote, rate, save, audit, release and remove."""
