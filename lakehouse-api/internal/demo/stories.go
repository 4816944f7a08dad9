package demo

// stories names everything that happens in the sample lakehouse. Each name
// seeds its own story, so adding one leaves the others as they are.
func stories() map[string]func(*story) {
	return map[string]func(*story){
		"small files":         smallFiles,
		"change data capture": changeDataCapture,
		"compacted stream":    compactedStream,
		"partition evolution": partitionEvolution,
		"runaway logs":        runawayLogs,
		"rolling window":      rollingWindow,
		"untraced feeds":      untracedFeeds,

		"steady pipeline":     steadyPipeline,
		"rollback":            rolledBackLoad,
		"schema change":       schemaChange,
		"shared table":        sharedTable,
		"write-audit-publish": writeAuditPublish,
		"erasure requests":    erasureRequests,

		"daily overwrite":   dailyOverwrite,
		"forgotten tag":     forgottenTag,
		"experiment branch": experimentBranch,
		"dropped table":     droppedTable,
		"abandoned archive": abandonedArchive,
		"failed jobs":       failedJobs,
		"leftovers":         leftovers,
	}
}
