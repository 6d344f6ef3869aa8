lazaret_program(fetcher USES confine net cryptography)
lazaret_embed(fetcher kubernetes_files kubernetes/*.json kubernetes/*.sh)
