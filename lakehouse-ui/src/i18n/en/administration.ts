export const administration = {
  signIn: {
    title: "Sign in",
    tagline: "Who wrote your Iceberg tables, and what they cost",
    username: "Username",
    password: "Password",
    expired: "Your session has ended",
    expiredAdvice: "Sign in to return to where you were.",
    firstTime:
      "First time here? The user is admin. The password was printed at the first start, or set in LAKEHOUSE_ADMIN_PASSWORD.",
  },
  setup: {
    title: "Set up your lakehouse",
    steps: {
      billing: "Price and time zone",
      catalog: "Connect a catalog",
      sweep: "First sweep",
    },
    about: {
      billing:
        "Three steps lead to your first cost chart. You can change all of this later in Settings.",
      catalog:
        "Say where your Iceberg tables are listed, and test the connection before you add it.",
      sweep:
        "The sweep reads each table's metadata and rebuilds its history from the snapshots that remain. It goes on if you leave this page.",
    },
    continue: "Save and continue",
    seeChart: "See your first chart",
    skip: "Go to the overview",
    noTables: "The catalog has no tables to collect",
    noTablesAdvice: "Check its address, and its include and exclude patterns.",
  },
  settings: {
    tabs: {
      catalogs: "Catalogs",
      billing: "Billing",
      account: "Account",
    },
  },
  billing: {
    title: "Price and calendar",
    note: "Costs are estimates of storage. Requests and compute are not in them.",
    time_zone: {
      label: "Billing time zone",
      help: "Days and months begin in this zone. Once tables are collected, a change applies from the next month.",
    },
    currency: {
      label: "Currency",
      help: "A three-letter code. Changing it converts nothing.",
    },
    per_gib_month: {
      label: "Price of a GiB for a month",
      help: "Such as 0.023; see your storage provider's price list. It applies wherever no price book does, to past days of open months too.",
    },
    locked: "Set in the config file, and changed there.",
    pending: "{{zone}} applies from {{day}}; until then, {{current}}",
    saved: "Saved",
  },
  account: {
    changePassword: "Change password",
    signOut: "Sign out",
    note: "This signs you out everywhere else.",
    current_password: "Current password",
    new_password: "New password",
    repeated: "New password again",
    rule: "At least 8 characters",
    mismatch: "The two new passwords differ",
    changed: "Your password was changed",
  },
  job: {
    name: "Sweep #{{id}}",
    anyState: "Any state",
    states: {
      queued: "Queued",
      retrying: "Will retry",
      running: "Running",
      stopping: "Stopping",
      succeeded: "Succeeded",
      partial: "Some tables failed",
      failed: "Failed",
      cancelled: "Cancelled",
    },
    trigger: "Started by",
    triggers: {
      manual: "Request",
      schedule: "Schedule",
      first: "New catalog",
    },
    progress: "Tables read",
    tablesDone: "{{done, number}} of {{total, number}} tables",
    outcome: {
      changed: "{{count, number}} changed",
      incomplete: "{{count, number}} incomplete",
      failed: "{{count, number}} failed",
      dropped: "{{count, number}} dropped",
      nothing: "Nothing changed",
    },
    result: "Result",
    attempt: "Attempt",
    replica: "Run by",
    queued: "Queued",
    started: "Started",
    duration: "Took",
    failed: "The sweep failed; no history was lost",
    attemptFailed: "The attempt before failed",
    retryingAt: "This attempt failed; the next is on {{time}}",
    retry: "Retry",
    cancel: "Cancel the sweep",
    failures: "Tables that failed",
    failuresNote: "They keep their last figures, and the next sweep tries them again.",
    someFailures:
      "The first {{shown, number}} of {{total, number}}. The next sweep tries them all again.",
    none: "No jobs yet",
    noneAdvice:
      "A job runs each time a catalog is collected or scanned, on its schedule or on request.",
  },
} as const;
