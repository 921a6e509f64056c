"""The loaders and the runtime behind the generated modules."""
