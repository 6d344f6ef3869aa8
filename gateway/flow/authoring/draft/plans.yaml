
# With no sample of an output, each task's agent brings its question as a plan.
plans: true
