"""The benchmark of collecting a large table, beside PyIceberg. See docs/performance.md."""
