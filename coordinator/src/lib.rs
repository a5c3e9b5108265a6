//! The scheduler, store, gRPC service and status page of bakeoff.
