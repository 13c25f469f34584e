package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// shard is every count-th run, from the one at index on.
type shard struct{ index, count int }

func (s shard) has(run int) bool { return s.count < 2 || run%s.count == s.index }

// findShard reads the flag, or if that is empty the environment of a Slurm array or an Indexed Job.
func findShard(flag string) (shard, error) {
	var bad error
	number := func(text string) int {
		n, err := strconv.Atoi(strings.TrimSpace(text))
		bad = cmp.Or(bad, err)
		return n
	}
	slurm := func(name string) int { return number(os.Getenv("SLURM_ARRAY_TASK_" + name)) }

	var s shard
	var advice string
	switch index := os.Getenv("JOB_COMPLETION_INDEX"); {
	case flag != "":
		i, n, _ := strings.Cut(flag, "/")
		if s = (shard{number(i), number(n)}); s.index == s.count {
			s.index = 0
		}
		advice = "-shard is i/n, with i from 0 to n-1 or from 1 to n, not " + strconv.Quote(flag)
	case os.Getenv("SLURM_ARRAY_TASK_ID") != "":
		first, step := slurm("MIN"), max(number(cmp.Or(os.Getenv("SLURM_ARRAY_TASK_STEP"), "1")), 1)
		if s = (shard{(slurm("ID") - first) / step, slurm("COUNT")}); (slurm("MAX")-first)/step+1 != s.count {
			s.count = 0
		}
		advice = "this Slurm array's tasks are not evenly spaced: give -shard i/n"
	case index != "":
		// Kubernetes tells a pod its index, but not how many there are.
		s = shard{number(index), number(os.Getenv("JOB_COMPLETIONS"))}
		advice = "in an Indexed Job, set JOB_COMPLETIONS to the job's completions, or give -shard i/n"
	default:
		return shard{0, 1}, nil
	}
	if bad != nil || s.index < 0 || s.index >= s.count {
		return s, errors.New(advice)
	}
	return s, nil
}

func (s shard) String() string { return fmt.Sprint(s.index, "/", s.count) }
