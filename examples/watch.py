#!/usr/bin/python3
"""Lists a team's concepts, and then follows their changes with no gap. Usage: watch.py HOST:PORT [CERTS]"""

import sys
import time
from typing import Any

import grpc
from channel import connect
from koalition.v1 import api_pb2, api_pb2_grpc


def list_concepts(team: Any) -> None:
    request = api_pb2.ListConceptsRequest()
    while True:
        page = team.ListConcepts(request, timeout=30)
        for concept in page.concepts:
            print("knows", concept.id, concept.name, flush=True)
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token


def main() -> None:
    team = api_pb2_grpc.KoalitionStub(connect(*sys.argv[1:3]))
    cursor = ""
    while True:
        try:
            for response in team.Watch(api_pb2.WatchRequest(cursor=cursor)):
                if not cursor:  # Listing only once the watch has begun leaves no moment uncovered.
                    list_concepts(team)
                for event in response.events:
                    if event.HasField("changed"):
                        print("changed", event.changed.id, event.changed.name, flush=True)
                    elif event.HasField("removed"):
                        print("removed", event.removed, flush=True)
                cursor = response.cursor
        except grpc.RpcError as error:
            print(error.details(), file=sys.stderr)
            if error.code() == grpc.StatusCode.OUT_OF_RANGE:
                cursor = ""
            elif error.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED):
                sys.exit(1)
            time.sleep(1)


if __name__ == "__main__":
    main()
