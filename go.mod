module github.com/gopinn/gopinn

go 1.26.8

require (
	github.com/google/renameio/v2 v2.0.2
	github.com/klauspost/cpuid/v2 v2.4.2
	github.com/spf13/pflag v1.1.0
	gonum.org/v1/gonum v0.17.0
)

require golang.org/x/sys v0.46.0 // indirect
