"""The channels on which Skuway tells others. Deliveries are jobs of the kind `notification`."""

from fastapi import APIRouter, Response

from skuway.runtime.notify.messages import Channel, ChannelTest, destinations, try_channels
from skuway.web.caller import Admin, Viewer
from skuway.web.replies import documented, json_reply

router = APIRouter(tags=["Notifications"])


@router.get("/notifications")
def list_channels(caller: Viewer) -> dict[Channel, str]:
    """The channels that are set up, and where each leads."""
    return destinations(caller.tenant.settings.notify)


@router.post("/notifications/test", responses=documented(list[ChannelTest]))
def send_test(caller: Admin) -> Response:
    """Sends a test message on each channel, once."""
    return json_reply(try_channels(caller.tenant))
