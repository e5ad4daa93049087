# Mobilerun through its public API, with its defaults but for ADB-only mode and telemetry.
import asyncio
import os
import sys

from llama_index.llms.openai_like import OpenAILike
from mobilerun import MobileAgent, MobileConfig


async def main() -> int:
    config = MobileConfig()
    config.device.serial = os.environ["ANDROID_SERIAL"]
    config.device.portal_mode = "disabled"
    config.device.auto_setup = False
    config.telemetry.enabled = False
    model = OpenAILike(model="scripted", api_base=os.environ["OPENAI_BASE_URL"], is_chat_model=True)
    result = await MobileAgent(goal=sys.argv[-1], config=config, llms=model).run()
    print("done", flush=True)
    return 0 if result.success else 1


sys.exit(asyncio.run(main()))
