package jobs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"
)

func (p process) execute(statement string) {
	p.t.Helper()
	require.NoError(p.t, p.db.Write(p.t.Context(), func(tx *gorm.DB) error { return tx.Exec(statement).Error }))
}

func TestAJobThatKeepsKillingTheProcessFails(t *testing.T) {
	dir := t.TempDir()
	var job Job
	for range maxAttempts {
		p := open(t, dir)
		job = p.enqueue("prod", Scheduled)
		_, _, err := p.survey(t.Context())
		require.NoError(t, err)
		p.execute("UPDATE jobs SET state = 'running', lease = 'dead', attempt = attempt + 1")
		require.NoError(t, p.Close())
	}
	job = open(t, dir).until(job, func(Job) bool { return true })
	require.Equal(t, Failed, job.State)
	assert.Contains(t, *job.Error, "out of memory")
}

func TestACancelledJobEndsOnceTheDatabaseCanBeWrittenAgain(t *testing.T) {
	p := open(t, t.TempDir())
	refused := make(chan struct{}, 1)
	require.NoError(t, p.db.Write(t.Context(), func(tx *gorm.DB) error {
		return tx.Callback().Update().After("gorm:update").Register("refused", func(tx *gorm.DB) {
			if tx.Error != nil && len(refused) == 0 {
				refused <- struct{}{}
			}
		})
	}))
	refuse := "CREATE TRIGGER full_disk BEFORE UPDATE ON jobs WHEN NEW.state = 'cancelled' BEGIN SELECT RAISE(ABORT, 'full'); END"
	allow := "DROP TRIGGER full_disk"
	if p.db.Shared() {
		refuse, allow = "ALTER TABLE jobs ADD CONSTRAINT full_disk CHECK (state <> 'cancelled')", "ALTER TABLE jobs DROP CONSTRAINT full_disk"
	}
	p.execute(refuse)
	p.Start(t.Context())
	job := p.enqueue("prod", Manual)
	p.running(job)
	_, err := p.Cancel(t.Context(), job.ID)
	require.NoError(t, err)

	<-refused
	p.execute(allow)
	p.ends(job, Cancelled)
}
