package collector

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"
)

func TestCatalogsThatHangLeaveAnotherItsOwnReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		shared := make(chan struct{}, sharedReads)
		// hold starts more reads than may run, none of which ends, and returns how many ran.
		hold := func() int {
			slots, started := newReadSlots(shared), make(chan struct{}, 20)
			for range cap(started) {
				go func() {
					if _, err := slots.take(t.Context()); err == nil {
						started <- struct{}{}
					}
				}()
			}
			synctest.Wait()
			return len(started)
		}
		var running []int
		for range 8 {
			running = append(running, hold())
		}
		require.Equal(t, []int{8, 8, 8, 8, 8, 4, 2, 2}, running)
	})
}
