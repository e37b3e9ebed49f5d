//go:build linux

package faults

import (
	"context"
	"errors"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"weir/internal/keys"
	"weir/internal/stream"
)

// killAndRestart times a successor with the same ID, from its start.
func (s *suite) killAndRestart(ctx context.Context, f fault) error {
	return s.at(ctx, f.step, func(seat *seat) (err error) {
		seat.kill()
		began := time.Now()
		if seat.instance, err = s.launch(seat.name, false); err == nil {
			err = s.resumed(ctx)
		}
		s.restarts = append(s.restarts, time.Since(began))
		return err
	})
}

// killForGood times the others' takeover, from the death. The seat is filled only afterwards.
func (s *suite) killForGood(ctx context.Context, f fault) error {
	return s.at(ctx, f.step, func(seat *seat) error {
		began := time.Now()
		seat.kill()
		if err := s.resumed(ctx); err != nil {
			return err
		}
		s.takeovers = append(s.takeovers, time.Since(began))
		return s.fill(ctx, seat)
	})
}

func (s *suite) killAmidFaults(ctx context.Context, f fault) error {
	return s.at(ctx, f.step, func(seat *seat) error {
		seat.kill()
		return errors.Join(sleep(ctx, f.between(0, 3)), s.fill(ctx, seat))
	})
}

// freeze stops an instance until the broker has given up on both its session and its transaction, and another has
// its partitions. It then wakes with a batch in hand that is no longer its own.
func (s *suite) freeze(ctx context.Context, f fault) error {
	const bothTimeouts = 11 * time.Second
	return s.at(ctx, f.step, func(seat *seat) error {
		seat.Signal(syscall.SIGSTOP)
		defer seat.Signal(syscall.SIGCONT)
		seat.release()
		if err := sleep(ctx, bothTimeouts); err != nil {
			return err
		}
		return await(ctx, "the broker to give up on "+seat.name, func() error {
			groups, err := s.admin.DescribeGroups(ctx, names.Group)
			open, listErr := s.admin.ListTransactions(ctx, nil, []string{"Ongoing"})
			switch group := groups[names.Group]; {
			case err != nil || listErr != nil:
				return errors.Join(err, listErr)
			case slices.ContainsFunc(group.Members, func(m kadm.DescribedGroupMember) bool { return m.InstanceID != nil && *m.InstanceID == seat.name }):
				return errors.New("it is still a member")
			case slices.ContainsFunc(open.TransactionalIDs(), func(id string) bool { return strings.HasPrefix(id, names.Group+"-"+seat.name) }):
				return errors.New("its transaction is still open")
			case group.State != "Stable":
				return errors.New("the group is " + group.State)
			}
			return nil
		})
	})
}

// join adds an instance until it has committed work of its own.
func (s *suite) join(ctx context.Context, f fault) error {
	p, err := s.start(ctx, "newcomer")
	if err != nil {
		return err
	} else if err := p.catch(ctx, "committed"); err != nil {
		return err
	}
	p.release()
	err = sleep(ctx, f.between(0, 2))
	p.terminate()
	return errors.Join(err, s.expectExit(ctx, p, 0, "stopped"))
}

func (s *suite) leave(ctx context.Context, f fault) error {
	return s.at(ctx, f.step, func(seat *seat) error {
		seat.terminate()
		seat.release()
		return errors.Join(s.expectExit(ctx, seat.instance, 0, "stopped"), sleep(ctx, f.between(1, 3)), s.fill(ctx, seat))
	})
}

// twin starts a second process under the ID of one that is in the middle of a batch. The older must exit.
func (s *suite) twin(ctx context.Context, f fault) error {
	return s.at(ctx, f.step, func(seat *seat) error {
		older := seat.instance
		older.leaving.Store(true)
		newer, err := s.launch(seat.name, true)
		if err != nil {
			return err
		}
		err = sleep(ctx, f.between(0, 2)) // so the older goes on before, while or after the newer joins
		older.release()
		loser := older
		select {
		case <-older.Done:
			seat.instance = newer
		case <-newer.Done:
			loser = newer
			s.fail(behaves, "of two processes with one ID, the newer (%s) exited and the older (%s) did not", newer.Log, older.Log)
		case <-ctx.Done():
		}
		seat.leaving.Store(false)
		return errors.Join(err, s.expectExit(ctx, loser, 1, stream.ErrFenced.Error()))
	})
}

// wrongKey starts a process with another master key, under an ID that is in use. It must exit, and harm nobody.
func (s *suite) wrongKey(ctx context.Context, f fault) error {
	p, err := s.launch(pick(f.random, s.seats).name, true, "WEIR_KEY=a-master-key-that-sealed-nothing-here")
	if err != nil {
		return err
	}
	return s.expectExit(ctx, p, 1, keys.ErrWrongKey.Error())
}
