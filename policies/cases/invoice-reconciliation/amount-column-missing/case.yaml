description: The export is at fault, not the job.
expect: bad-input
message: amount
