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
		_, err := p.takeOver(t.Context())
		require.NoError(t, err)
		p.execute("UPDATE jobs SET state = 'running', attempt = attempt + 1")
		require.NoError(t, p.Close())
	}
	job = open(t, dir).until(job, func(Job) bool { return true })
	require.Equal(t, Failed, job.State)
	assert.Contains(t, *job.Error, "out of memory")
}

func TestTheScheduleRevivesAJobWhoseDeliveryWasLost(t *testing.T) {
	for _, loss := range []string{
		"UPDATE river_job SET state = 'running'",
		"UPDATE river_job SET state = 'discarded', finalized_at = created_at",
		"DELETE FROM river_job",
	} {
		p := open(t, t.TempDir())
		_, err := p.takeOver(t.Context())
		require.NoError(t, err)
		job := p.enqueue("prod", Scheduled)
		p.execute(loss)

		for range 2 {
			assert.Equal(t, job.ID, p.enqueue("prod", Scheduled).ID)
		}
		var deliveries int
		require.NoError(t, p.db.Read(t.Context()).Raw("SELECT COUNT(*) FROM river_job WHERE state = 'available'").Scan(&deliveries).Error)
		require.Equal(t, 1, deliveries, loss)
		p.Start(t.Context())
		p.running(job).end <- nil
		p.ends(job, Succeeded)
	}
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
	p.execute("CREATE TRIGGER full_disk BEFORE UPDATE ON jobs WHEN NEW.state = 'cancelled' BEGIN SELECT RAISE(ABORT, 'full'); END")
	p.Start(t.Context())
	job := p.enqueue("prod", Manual)
	p.running(job)
	_, err := p.Cancel(t.Context(), job.ID)
	require.NoError(t, err)

	<-refused
	p.execute("DROP TRIGGER full_disk")
	p.ends(job, Cancelled)
}
