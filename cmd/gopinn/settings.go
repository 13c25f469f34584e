package main

import (
	"fmt"
	"maps"

	"github.com/gopinn/gopinn/internal/cli"
	"github.com/gopinn/gopinn/internal/setting"
	"github.com/gopinn/gopinn/problemfile"
)

// load reads the command line that check and solve share, and its file. The command line wins over [train].
func load(flags *cli.Flags) (*problemfile.File, setting.Given, error) {
	given := flags.Options(setting.Local, setting.Machine, setting.Limit, setting.Fixed)
	overrides := flags.StringArray("set", nil, "a `name=value` in place of that definition in the file; give it once for each")
	operands, err := flags.ParseWithOperands()
	if err != nil {
		return nil, nil, err
	}
	if len(operands) != 1 {
		return nil, nil, cli.Usage(fmt.Errorf("give one problem file, not %d", len(operands)))
	}
	file, err := problemfile.Load(operands[0], *overrides...)
	if err != nil {
		return nil, nil, faulty(err)
	}
	all := setting.Given(maps.Clone(file.Train))
	maps.Copy(all, given)
	return file, all, nil
}
