#include "graphveil/cli/main.hpp"

int main(int count, char** arguments) { return graphveil::cli::main(count, arguments); }
