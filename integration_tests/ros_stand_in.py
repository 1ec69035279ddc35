"""Stands in for ROS 2 and a robot, and runs examples/ros2_bridge.py in it.

The robot sees a striped disc on a dark ground, which it saves as a PPM. It prints its speed whenever that changes.

Usage: ros_stand_in.py AGENT BASE_PORT PICTURE
"""

import math
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace as Bag
from typing import Any

import numpy as np


def view() -> Any:
    y, x = np.mgrid[:240, :320]
    pixels = np.full((240, 320, 3), 30, np.uint8)
    disc = np.hypot(x - 160, y - 120) < 55
    pixels[disc] = (220, 60, 40)
    pixels[disc & (x % 24 < 8)] = (240, 220, 90)
    return Bag(data=pixels.tobytes(), encoding="rgb8", width=320, height=240, step=960)


class Node:
    def __init__(self) -> None:
        self.parameters = {"agent": sys.argv[1], "base_port": int(sys.argv[2])}
        self.subscribers: dict[str, Callable[[Any], None]] = {}
        self.timers: list[Callable[[], None]] = []
        self.speed = 0.0

    def declare_parameter(self, name: str, default: Any) -> Any:
        return Bag(value=self.parameters.get(name, default))

    def create_subscription(self, _kind: Any, topic: str, take: Callable[[Any], None], _qos: Any) -> None:
        self.subscribers[topic] = take

    def create_publisher(self, _kind: Any, _topic: str, _qos: Any) -> Any:
        return Bag(publish=self.drive)

    def create_timer(self, _seconds: float, tick: Callable[[], None]) -> None:
        self.timers.append(tick)

    def get_logger(self) -> Any:
        return Bag(info=lambda text: print(text, flush=True), warning=lambda _, **__: None)

    def drive(self, twist: Any) -> None:
        if twist.linear.x != self.speed:
            self.speed = twist.linear.x
            print("speed", round(self.speed, 2), flush=True)

    def spin(self) -> None:
        image = view()
        Path(sys.argv[3]).write_bytes(b"P6 320 240 255\n" + image.data)
        pose = Bag(position=Bag(x=0.0, y=0.0), orientation=Bag(x=0, y=0, z=0, w=1))
        scan = Bag(ranges=[3.0, math.nan, math.inf] * 240, range_min=0.1, range_max=8, angle_min=-math.pi)
        scan.angle_increment = math.pi / 360
        for step in range(10**9):
            pose.position.x += self.speed * 0.02
            self.subscribers["odom"](Bag(pose=Bag(pose=pose)))
            if step % 5 == 0:
                self.subscribers["scan"](scan)
                self.subscribers["image"](image)
            for tick in self.timers:
                tick()
            time.sleep(0.02)


MODULES: dict[str, Any] = {
    "rclpy": Bag(init=lambda **_: None, create_node=lambda _: Node(), spin=Node.spin, SignalHandlerOptions=Bag(NO=0)),
    "rclpy.qos": Bag(qos_profile_sensor_data=None),
    "geometry_msgs.msg": Bag(Twist=lambda: Bag(linear=Bag(x=0.0), angular=Bag(z=0.0))),
    "nav_msgs.msg": Bag(Odometry=None),
    "sensor_msgs.msg": Bag(Image=None, LaserScan=None),
}

if __name__ == "__main__":
    examples = Path(__file__).resolve().parents[1] / "examples"
    sys.modules.update(MODULES)
    sys.path.insert(0, str(examples))
    runpy.run_path(str(examples / "ros2_bridge.py"), run_name="__main__")
