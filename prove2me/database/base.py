"""Django finds a backend's `DatabaseWrapper` in a module of this name."""

from typing import Any

import psycopg
from django.db.backends.postgresql import base

from prove2me.database import failures


class DatabaseWrapper(base.DatabaseWrapper):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.execute_wrappers.append(failures.explain)

    def commit(self) -> None:
        """Foreign keys are checked only now."""
        failures.explain(super().commit)

    def get_new_connection(self, conn_params: Any) -> Any:
        """Skips pooled connections that died in a restart. The pool's own check sleeps for seconds after each."""
        while True:
            connection = super().get_new_connection(conn_params)
            try:
                connection.execute(f"SET lock_timeout = '{self.settings_dict['LOCK_SECONDS']}s'")
                connection.commit()
            except psycopg.OperationalError:
                if not self.pool:
                    raise
                self.pool.putconn(connection)
            else:
                return connection
