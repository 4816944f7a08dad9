package storagetest

import (
	"context"
	"sync"
)

// Vended is a storage.Credentials that moves on to its next properties at each refusal.
type Vended struct {
	mutex    sync.Mutex
	sequence []map[string]string
}

// NewVended stays at the last properties for good.
func NewVended(sequence ...map[string]string) *Vended { return &Vended{sequence: sequence} }

// For implements storage.Credentials.
func (v *Vended) For(context.Context, string) (map[string]string, error) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	return v.sequence[0], nil
}

// Refused implements storage.Credentials.
func (v *Vended) Refused(map[string]string) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if len(v.sequence) > 1 {
		v.sequence = v.sequence[1:]
	}
}
