"""Drives a server with the official Python client. The arguments are a scenario and the server's command."""

import asyncio
import base64
import os
import sys

from mcp import Client, StdioServerParameters, types

SERVER = StdioServerParameters(command=sys.argv[2], args=sys.argv[3:], env=dict(os.environ))


async def shopping(mode):
    asked, news, answers = [], [], ["no", "yes"]

    async def elicit(_context, params):
        asked.append(params.message)
        return types.ElicitResult(action="accept", content={"answer": answers.pop(0)})

    async def progress(_done, _total, message):
        news.append(message)

    async with Client(SERVER, mode=mode, elicitation_callback=elicit) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments, progress_callback=progress)
            return result.content[0].text.splitlines()[0]

        print(mode, len((await client.list_tools()).tools), "tools")
        print(mode, await call("run", instruction="turn on dark theme"))
        print(mode, await call("do", subgoals=["open Shop", 'tap "Desk lamp"', 'tap "Buy now"']))
        another = ["press back", 'tap "Water bottle"']  # a no stands, so the lamp isn't asked about again
        print(mode, await call("do", subgoals=[*another, 'tap "Buy now"', "press back", "press back"]))
        assert len(asked) == 2 and "$24.99" in asked[0] and "$14.50" in asked[1], asked
        assert any("Desk lamp" in message for message in news), news
        print(mode, client.protocol_version)


async def canvas(mode):
    """Plays twice in an app that has no elements, saves that, and replays it from a new server."""

    async def elicit(_context, params):
        answer = "yes" if "(blind)" in params.message else "no"
        return types.ElicitResult(action="accept", content={"answer": answer})

    async def call(client, tool, **arguments):
        result = await client.call_tool(tool, arguments)  # which checks it against the tool's output schema
        assert not result.is_error, result.content
        return result

    name = f"play-{mode}"
    async with Client(SERVER, mode=mode, elicitation_callback=elicit) as client:
        seen = await call(client, "do", subgoals=["open Blocks", "look"])
        assert base64.b64decode(seen.content[-1].data).startswith(b"\xff\xd8")
        print(mode, seen.structured_content["screen"]["lines"][-1])
        for _ in range(2):
            await call(client, "do", subgoals=["tap at 500,860"])
        saved = await call(client, "save_sop", name=name, instruction="play Blocks twice")
        print(mode, saved.structured_content["steps"])
        await call(client, "do", subgoals=["press home"])
    async with Client(SERVER, mode=mode, elicitation_callback=elicit) as client:
        print(mode, (await call(client, "run_sop", name=name)).structured_content["outcome"])


for mode in ("legacy", "auto"):
    asyncio.run({"shopping": shopping, "canvas": canvas}[sys.argv[1]](mode))
