"""The data folder. It holds customers' places, so it is private to its user."""

from contextlib import suppress

from wellworn.errors import Fault, InputError
from wellworn.store.settings import StoreSettings


def make_data_folder(settings: StoreSettings) -> None:
    """Makes what the settings leave to the data folder, and closes it to others, even if it was there before."""
    if settings.database_url and settings.checkpoint_url:
        return
    folder = settings.data_dir
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if settings.database_url is None and not settings.sqlite_file.exists():
            settings.sqlite_file.touch(mode=0o600)
        if settings.checkpoint_url is None and not settings.checkpoint_folder.is_symlink():
            settings.checkpoint_folder.mkdir(mode=0o700, exist_ok=True)
        entries = list(folder.iterdir())
    except OSError as error:
        raise InputError(faults=[Fault("WELLWORN_DATA_DIR", str(error))]) from None
    ours = [entry for entry in entries if entry.match("wellworn.db*") or entry == settings.checkpoint_folder]
    if ours == entries:  # Otherwise it may be a folder that others need, such as /tmp.
        ours.append(folder)
    for path in ours:
        with suppress(OSError):  # It is another user's, or on a volume that has no permissions.
            path.chmod(path.stat().st_mode & 0o700)
