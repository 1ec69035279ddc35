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
        self.steps = 0
        self.image = view()
        Path(sys.argv[3]).write_bytes(b"P6 320 240 255\n" + self.image.data)
        self.pose = Bag(position=Bag(x=0.0, y=0.0), orientation=Bag(x=0, y=0, z=0, w=1))
        self.speed = 0.0

    def declare_parameter(self, name: str, default: Any, _descriptor: Any = None) -> Any:
        return Bag(value=self.parameters.get(name, default))

    def create_subscription(self, _kind: Any, topic: str, take: Callable[[Any], None], _qos: Any) -> None:
        self.subscribers[topic] = take

    def create_publisher(self, _kind: Any, _topic: str, _qos: Any) -> Any:
        return Bag(publish=self.drive)

    def get_clock(self) -> Any:
        return Bag(now=lambda: Bag(to_msg=time.time))

    def get_logger(self) -> Any:
        return Bag(info=lambda text: print(text, flush=True), warning=lambda _, **__: None)

    def drive(self, twist: Any) -> None:
        if twist.linear.x != self.speed:
            self.speed = twist.linear.x
            print("speed", round(self.speed, 2), flush=True)

    def spin_once(self, timeout_sec: float) -> None:
        self.pose.position.x += self.speed * 0.02
        self.subscribers["odom"](Bag(pose=Bag(pose=self.pose)))
        if self.steps % 5 == 0:
            ranges = [3.0, math.nan, math.inf] * 240
            self.subscribers["scan"](Bag(ranges=ranges, range_max=8, angle_min=-math.pi, angle_increment=math.pi / 360))
            self.subscribers["image"](self.image)
        self.steps += 1
        time.sleep(min(0.02, timeout_sec))


def stamped_twist() -> Any:
    return Bag(header=Bag(), twist=Bag(linear=Bag(), angular=Bag()))


MODULES: dict[str, Any] = {
    "rclpy": Bag(
        init=lambda **_: None, create_node=lambda _: Node(), spin_once=Node.spin_once, SignalHandlerOptions=Bag(NO=0)
    ),
    "rclpy.qos": Bag(qos_profile_sensor_data=None),
    "geometry_msgs.msg": Bag(Twist=None, TwistStamped=stamped_twist),
    "rcl_interfaces.msg": Bag(ParameterDescriptor=Bag),
    "nav_msgs.msg": Bag(Odometry=None),
    "sensor_msgs.msg": Bag(Image=None, LaserScan=None),
}

if __name__ == "__main__":
    examples = Path(__file__).resolve().parents[1] / "examples"
    sys.modules.update(MODULES)
    sys.path.insert(0, str(examples))
    runpy.run_path(str(examples / "ros2_bridge.py"), run_name="__main__")
