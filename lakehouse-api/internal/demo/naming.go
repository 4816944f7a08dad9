package demo

import (
	"context"
	"maps"
	"time"

	"lakehouse/api/internal/naming"
	"lakehouse/api/internal/server"
	engine "lakehouse/common/writer"
)

// dated is a job that puts the day in its name, which a rule takes out again.
func dated(by writer) writer {
	return func(at time.Time) map[string]string {
		summary := by(at)
		summary["app-name"] += at.Format("_20060102")
		return summary
	}
}

// scheduled is a job whose run ids a scheduler reports.
func (s *story) scheduled(job string, by writer) writer {
	s.jobsByRun = map[string]string{}
	return func(at time.Time) map[string]string {
		summary := by(at)
		s.jobsByRun[engine.Identify(summary).Run] = job
		return summary
	}
}

// nameWriters gives the evidence after the fact, as users do.
func (d *Demo) nameWriters(ctx context.Context, l *lake) error {
	ctx = server.WithPrincipal(ctx, server.Principal{Admin: true})
	if err := d.Naming().SetRules(ctx, naming.NamingRule{Pattern: `(.+)_\d{8}`, Name: "$1"}); err != nil {
		return err
	}
	jobs := map[string]string{}
	for _, s := range l.stories {
		maps.Copy(jobs, s.jobsByRun)
	}
	if err := d.Naming().MapRuns(ctx, jobs); err != nil {
		return err
	}
	for _, t := range l.tables() {
		if t.declaredWriter == "" {
			continue
		}
		if err := d.DeclareWriter(ctx, t.catalog, t.name, t.declaredWriter); err != nil {
			return err
		}
	}
	return nil
}
