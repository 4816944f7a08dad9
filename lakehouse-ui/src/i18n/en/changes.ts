export const changes = {
  changes: {
    title: "Why did it change?",
    why: "See why",
    base: "Compared with",
    against: "against",
    reason: "Reason",
    reasons: "Reasons",
    reasonsNote: "They add up to the change exactly. Choose one to see what is behind it.",
    reasonsNoteCut:
      "They add up to the change exactly. Choose one to see what is behind it. The bars do not start at zero.",
    waterfall: "Running total",
    part: {
      length: "Length of the period",
      price: "Price",
      owner: "Change of owner",
      new_tables: "New tables",
      dropped_tables: "Dropped tables",
      unrecorded: "Missing history",
      growth: "Growth",
      pinned: "Retention: pinned",
      history: "Retention: history",
      metadata: "Metadata",
      orphan: "Orphans",
    },
    partWhy: {
      length:
        "The periods are not equally long, counted in calendar months. Today counts as far as it has passed.",
      price:
        "The same bytes at another price: a price book, a tier, a share of a fixed cost or a storage class.",
      owner: "Bytes that came into or left this view because their owner or their writer changed.",
      new_tables: "The whole change of the tables that began after the earlier period did.",
      dropped_tables: "The whole change of the tables that were dropped, or are no longer tracked.",
      unrecorded:
        "Tables that only seem new: their earlier snapshots had expired before the first sweep.",
      growth: "More or fewer live bytes, at the old price.",
      pinned: "More or fewer bytes held by tags and branches, at the old price.",
      history: "More or fewer bytes kept for time travel, at the old price.",
      metadata: "More or fewer bytes of metadata files and manifests, at the old price.",
      orphan: "More or fewer bytes that nothing reaches, at the old price.",
    },
    causes: {
      table: "Tables behind it",
      writer: "Writers behind it",
      run: "Commits behind it",
    },
    causesNote: {
      table: "Largest change first. Open one for its writers and commits.",
      writer: "Largest change first. Open one to see its part alone.",
      run: "A row is one run, with the change in what the bytes that it wrote cost.",
    },
    causesOfPart: "Only their share of: {{part}}",
    cause: {
      table: "Table",
      writer: "Writer",
      run: "Commits",
    },
    mostly: "Mostly",
    noCauses: "Nothing changed here",
    noCausesAdvice: "Choose another reason or period, or clear a filter.",
    moreCommits_one: "and {{count, number}} more commit",
    moreCommits_other: "and {{count, number}} more commits",
    run: {
      unseen: "No known commit",
      pooled: "Many runs, compacted",
    },
    runWhy: {
      unseen:
        "Files of commits that expired before a sweep saw them, and metadata that no commit wrote.",
      pooled: "Compactions have mixed the bytes of so many runs that they are kept as one.",
    },
    removals: "Largest removals",
    removalsNote: "What a commit removes stays in storage, as history, until its snapshots expire.",
    cutShort: "Cut short",
    cutShortTitle: "The earlier days are missing files, so growth is overstated",
    cutShortWhy:
      "Snapshots had expired before the first sweep, and the files that only they held cannot be counted.",
    method:
      "Method: the period compared with is first scaled to the same length. A table that came or went counts whole as new or dropped. For the others, the change in bytes × time of each class is valued at the mean price that it had in the period compared with, and the rest is price. Owners and writers are those of the last day.",
  },
} as const;
