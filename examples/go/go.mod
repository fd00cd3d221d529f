module rackfit.example/scheduler

go 1.19
