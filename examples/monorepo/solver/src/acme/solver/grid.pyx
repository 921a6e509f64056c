from acme.core.bindings cimport cytally


def blocks_to_launch(int items) -> int:
    return cytally.tallyBlocks(cytally.tallyWork_t(items, 256), cytally.TALLY_ROUND_UP)
