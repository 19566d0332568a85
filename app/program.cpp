#include "app/cli/main.hpp"

int main(int argc, char** argv) { return hanse::cli::run(argc, argv); }
