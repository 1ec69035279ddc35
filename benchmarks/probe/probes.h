#pragma once

#include <algorithm>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "common/journal/data_folder.h"
#include "common/knowledge/node.h"

namespace koalition {

// The measurements of scripts/benchmark that need the program's insides. Each takes its arguments, and gives figures.

using Arguments = std::vector<std::string>;
using Figures = std::map<std::string, double>;

void MakeLibrary(const Arguments& arguments);
void ProbeSearch(const Arguments& arguments);
void ProbeAdd(const Arguments& arguments);
void ProbeNearest(const Arguments& arguments);
void ProbeLatency(const Arguments& arguments);
void ProbeSwarm(const Arguments& arguments);
void ProbeReplay(const Arguments& arguments);

// As one line of JSON.
void Print(const Figures& figures);

// These abort on failure.
void Must(const absl::Status& status);
std::unique_ptr<Node> OpenFolder(const Path& folder, Author author);

double Milliseconds(const std::function<void()>& work);
double Percentile(std::vector<double> values, double percent);

// A pass by a drawn object, as a ViewsBlob, and a record that would send it or repeat another.
std::string DrawBlob(uint64_t object, double from_degrees, int views);
v1::Record SightingRecord(const std::string& blob, const RecordId& repeated = "");

}  // namespace koalition
