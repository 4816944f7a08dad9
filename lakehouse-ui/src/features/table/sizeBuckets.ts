import type { SizeBucket } from "@/api/types";

const smallestShown = 2 ** 10;
const largestShown = 2 ** 29;

/**
 * Fills the gaps between the buckets that hold files, and always spans 1 KiB to Iceberg's default
 * target of 512 MiB, so that a table of tiny files looks like one.
 */
export function contiguousBuckets(buckets: SizeBucket[]): SizeBucket[] {
  const sizes = buckets.map((bucket) => bucket.min_bytes);
  const last = Math.max(largestShown, ...sizes);
  const all = [];
  for (let size = Math.min(smallestShown, ...sizes); size <= last; size = size * 2 || 1) {
    all.push(
      buckets.find(({ min_bytes }) => min_bytes === size) ?? {
        min_bytes: size,
        files: 0,
        bytes: 0,
      },
    );
  }
  return all;
}
