"""Writers and subscribers on two nodes and a replica set, under faults. See docs/faults.md."""
