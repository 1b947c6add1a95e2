"""A sound and an unsound use of each API, written once for all its versions.

Each is a function of a side and a version. The side's topic exists, and holds one batch.
"""

from interop.calls import access, admin, data, groups, transactions

CALLS = access.CALLS | admin.CALLS | data.CALLS | groups.CALLS | transactions.CALLS
