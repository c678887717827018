"""Starting and confining a bot's process, and the wire to it.

`launcher`, `fork_server`, `confine` and `process` run beside the referee. `server`, and after its fork `host`,
run on the bot's side and must never be handed a secret.
"""
