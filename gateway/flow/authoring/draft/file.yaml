    original: true # released as the job wrote it
    maxBytes: 10MiB
