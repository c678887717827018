"""Starting and confining a bot's process, and the wire to it.

`launcher` and `process` run beside the referee. `server`, and after its fork `confine`, `loader`
and `host`, run on the bot's side and must never be handed a secret.
"""
