#pragma once

#include "cli/command.h"

namespace koalition {

void AddAgent(Command& program);
void AddBackupCommands(Command& program);
void AddBaseCommands(Command& program);
void AddCerts(Command& program);
void AddConceptEdits(Command& concepts);
void AddConceptReads(Command& concepts);
void AddDemo(Command& program);
void AddLearn(Command& program);
void AddRecognize(Command& program);
void AddRobotCommands(Command& robots);
void AddTokenCommands(Command& tokens);
void AddExport(Command& program);
void AddWhere(Command& program);
void AddPlaceTeaching(Command& places);
void AddPlaceQuestions(Command& places);
void AddLandmarkCommands(Command& landmarks);
void AddMapCommands(Command& maps);
void AddModelCommands(Command& models);
void AddServer(Command& program);
void AddSimulate(Command& program);
void AddStatus(Command& program);

}  // namespace koalition
