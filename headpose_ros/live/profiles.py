"""Chooses the size and rate of depth and colour from those that a camera offers on its link."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from headpose_ros.live.sdk import info_of, rs

# The SDK's colour formats by their names in ROS, the cheapest for us first.
ENCODING_OF = {
    rs.format.bgr8: "bgr8",
    rs.format.rgb8: "rgb8",
    rs.format.bgra8: "bgra8",
    rs.format.rgba8: "rgba8",
    rs.format.yuyv: "yuyv",
    rs.format.uyvy: "uyvy",
}
_SMOOTH_HZ = 30  # a rate below this costs more than fewer pixels do
_USUAL_PIXELS, _USB_2_COLOR_PIXELS = 848 * 480, 424 * 240


class Offer(NamedTuple):
    """One way in which a sensor can stream."""

    sensor_index: int
    profile: Any  # the SDK's
    width: int
    height: int
    rate_hz: int

    @property
    def name(self) -> str:
        return f"{self.width}x{self.height}x{self.rate_hz}"


def depth_offers(device: Any) -> list[Offer]:
    return _offers(device, rs.stream.depth, [rs.format.z16])


def choose_depth(device: Any, wanted: str = "") -> Offer:
    """`wanted`, as in 848x480x90; or else the camera's own size at its fastest rate."""
    offers = depth_offers(device)
    if not offers:
        raise ValueError("it has no depth stream")
    if wanted:
        by_name = {offer.name: offer for offer in offers}
        if wanted not in by_name:
            link = f" on USB {usb}" if (usb := info_of(device, "usb_type_descriptor")) else ""
            raise ValueError(
                f"the depth is not offered as {wanted}{link}, but as {', '.join(by_name)}"
            )
        return by_name[wanted]
    own = (offer.width * offer.height for offer in offers if offer.profile.is_default())
    pixels = next(own, _USUAL_PIXELS)
    return min(offers, key=lambda offer: (*_shortfall(offer, pixels), -offer.rate_hz))


def choose_color(device: Any, depth: Offer) -> Offer | None:
    """One that leaves room for the depth on the link."""
    offers = [
        offer
        for offer in _offers(device, rs.stream.color, list(ENCODING_OF))
        # A D405's one sensor gives both, and only alike.
        if offer.sensor_index != depth.sensor_index or offer.name == depth.name
    ]
    is_usb_2 = info_of(device, "usb_type_descriptor").startswith("2")
    pixels = _USB_2_COLOR_PIXELS if is_usb_2 else _USUAL_PIXELS
    return min(offers, key=lambda offer: (*_shortfall(offer, pixels), offer.rate_hz), default=None)


def _shortfall(offer: Offer, pixels: int) -> tuple[float, float]:
    return max(_SMOOTH_HZ - offer.rate_hz, 0), abs(math.log(offer.width * offer.height / pixels))


def _offers(device: Any, stream: Any, formats: Sequence[Any]) -> list[Offer]:
    """In the order of `formats`."""
    videos = [
        (index, profile.as_video_stream_profile())
        for index, sensor in enumerate(device.query_sensors())
        for profile in sensor.get_stream_profiles()
        if profile.stream_type() == stream and profile.format() in formats
    ]
    videos.sort(key=lambda each: formats.index(each[1].format()))
    return [Offer(index, one, one.width(), one.height(), one.fps()) for index, one in videos]
