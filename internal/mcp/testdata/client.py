"""Drives the server, whose command is the arguments, with the official Python client."""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters, types


async def session(mode):
    asked, news, answers = [], [], ["no", "yes"]

    async def elicit(_context, params):
        asked.append(params.message)
        return types.ElicitResult(action="accept", content={"answer": answers.pop(0)})

    async def progress(_done, _total, message):
        news.append(message)

    server = StdioServerParameters(command=sys.argv[1], args=sys.argv[2:], env=dict(os.environ))
    async with Client(server, mode=mode, elicitation_callback=elicit) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments, progress_callback=progress)
            return result.content[0].text.splitlines()[0]

        print(mode, len((await client.list_tools()).tools), "tools")
        print(mode, await call("run", instruction="turn on dark theme"))
        print(mode, await call("do", subgoals=["open Shop", 'tap "Desk lamp"', 'tap "Buy now"']))
        print(mode, await call("do", subgoals=['tap "Buy now"', "press back", "press back"]))
        assert len(asked) == 2 and all("$24.99" in message for message in asked), asked
        assert any("Desk lamp" in message for message in news), news
        print(mode, client.protocol_version)


for mode in ("legacy", "auto"):
    asyncio.run(session(mode))
