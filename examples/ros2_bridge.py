#!/usr/bin/python3
"""A ROS 2 node that gives an agent its camera, and lends it its base. docs/ros.md tells how to run it."""

import math
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
import rclpy
from channel import connect
from geometry_msgs.msg import Twist, TwistStamped
from koalition.v1 import base_pb2, base_pb2_grpc, camera_pb2, camera_pb2_grpc, types_pb2
from nav_msgs.msg import Odometry
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, LaserScan

ODOMETRY_SECONDS = 0.1  # Older readings are no readings.
SCAN_SECONDS = 0.3


def picture(image: Any) -> Any:
    return camera_pb2.Picture(
        data=bytes(image.data), encoding=image.encoding, width=image.width, height=image.height, step=image.step
    )


def pose(odometry: Any) -> Any:
    at, q = odometry.pose.pose.position, odometry.pose.pose.orientation
    heading = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
    return types_pb2.Pose(x=at.x, y=at.y, heading_degrees=math.degrees(heading))


class Latest:
    """The latest message of a topic."""

    def __init__(self, node: Any, kind: Any, topic: str) -> None:
        self.entry: tuple[float, Any] = (-math.inf, None)
        node.create_subscription(kind, topic, self.take, qos_profile_sensor_data)

    def take(self, message: Any) -> None:
        self.entry = (time.monotonic(), message)

    def within(self, seconds: float) -> Any:
        came, message = self.entry
        return message if time.monotonic() < came + seconds else None


class Camera:
    """Pushes each image, unless the one before is still on its way."""

    def __init__(self, node: Any, channel: grpc.Channel, odometry: Latest) -> None:
        self.agent = camera_pb2_grpc.CameraStub(channel)
        self.log = node.get_logger()
        self.odometry = odometry
        self.depth = Latest(node, Image, "depth")
        # Each robot's "odom" starts somewhere else, so unless told otherwise it is shared with no other run.
        self.frame = node.declare_parameter("frame", f"odom {time.time_ns():x}").value
        self.push: Any = None
        node.create_subscription(Image, "image", self.take, qos_profile_sensor_data)

    def take(self, image: Any) -> None:
        if self.push and not self.push.done():
            return
        if self.push and self.push.exception():
            self.log.warning(self.push.details(), throttle_duration_sec=10)
        request = camera_pb2.PushFrameRequest(image=picture(image), frame=self.frame)
        if depth := self.depth.within(0.1):
            request.depth.CopyFrom(picture(depth))
        if odometry := self.odometry.within(ODOMETRY_SECONDS):
            request.pose.CopyFrom(pose(odometry))
        self.push = self.agent.PushFrame.future(request, timeout=2)


class Base:
    """Serves base.proto. It stops the robot by itself when the agent goes quiet."""

    def __init__(self, node: Any, odometry: Latest) -> None:
        self.odometry = odometry
        self.scan = Latest(node, LaserScan, "scan")
        number = ParameterDescriptor(dynamic_typing=True)
        self.laser = [node.declare_parameter(f"laser_{name}", 0, number).value for name in ("x", "y", "degrees")]
        self.stamped = node.declare_parameter("stamped", False).value
        self.clock = node.get_clock()
        self.wheels = node.create_publisher(TwistStamped if self.stamped else Twist, "cmd_vel", 1)
        self.lock = threading.Lock()
        self.until = -math.inf
        self.closed = False
        # Not a ROS timer, which would wait for images, and for /clock under simulated time.
        self.guard = threading.Thread(target=self.watch)
        self.guard.start()

    def Read(self, _request: Any, context: Any) -> Any:
        odometry, scan = self.odometry.within(ODOMETRY_SECONDS), self.scan.within(SCAN_SECONDS)
        if not odometry or not scan:
            context.abort(grpc.StatusCode.UNAVAILABLE, f"nothing fresh on the topic {'scan' if odometry else 'odom'}")
        reading = base_pb2.BaseReading(odometry=pose(odometry))
        if not any(abs(meters) > 0 for meters in scan.ranges):
            reading.hazard = "the scanner gives no readings"
        x, y, turn = self.laser
        nearest: dict[int, float] = {}  # In each five degrees.
        for i, meters in enumerate(scan.ranges):
            if meters == -math.inf or 0 < meters <= scan.range_max:  # -inf is too near to measure.
                degrees = round((turn + math.degrees(scan.angle_min + i * scan.angle_increment)) / 5) * 5 % 360
                nearest[degrees] = min(max(meters, 0), nearest.get(degrees, math.inf))
        for degrees, meters in nearest.items():
            reading.echoes.add(sensor=types_pb2.Pose(x=x, y=y, heading_degrees=degrees), range_meters=meters)
        return reading

    def Drive(self, request: Any, context: Any) -> Any:
        with self.lock:
            if self.closed:
                context.abort(grpc.StatusCode.UNAVAILABLE, "the bridge is stopping")
            self.until = time.monotonic() + min(0.5, request.valid_seconds)
            self.publish(request.meters_per_second, request.radians_per_second)
        return base_pb2.DriveBaseResponse()

    def publish(self, forward: float, turn: float) -> None:
        message = TwistStamped()
        message.header.stamp = self.clock.now().to_msg()
        message.twist.linear.x, message.twist.angular.z = forward, turn
        self.wheels.publish(message if self.stamped else message.twist)

    def watch(self) -> None:
        """Sends zero for a quarter of a second once the speed has run out, in case one message is lost."""
        while not self.closed or time.monotonic() < self.until + 0.25:
            with self.lock:
                if self.until <= time.monotonic() < self.until + 0.25:
                    self.publish(0.0, 0.0)
            time.sleep(0.02)

    def close(self) -> None:
        with self.lock:
            self.until, self.closed = time.monotonic(), True
        self.guard.join()


def main() -> None:
    # ROS's own handlers would shut it down before the last stop could be published.
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    leaving = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, lambda *_: leaving.set())
    node = rclpy.create_node("koalition_bridge")
    agent, certs, port = (
        node.declare_parameter(name, default).value
        for name, default in (("agent", "127.0.0.1:7421"), ("certs", ""), ("base_port", 7422))
    )
    odometry = Latest(node, Odometry, "odom")
    Camera(node, connect(agent, certs), odometry)
    server = grpc.server(ThreadPoolExecutor(2), options=[("grpc.so_reuseport", 0)])
    port = server.add_insecure_port(f"127.0.0.1:{port}")
    base = Base(node, odometry)
    try:
        base_pb2_grpc.add_BaseServicer_to_server(base, server)
        server.start()
        node.get_logger().info(f"lending the base at 127.0.0.1:{port}")
        while not leaving.is_set():
            rclpy.spin_once(node, timeout_sec=0.05)
    finally:
        base.close()
        server.stop(0)


if __name__ == "__main__":
    main()
