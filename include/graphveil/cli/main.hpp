#pragma once

namespace graphveil::cli {

/// The whole program. One that registers further models, cloaks or experiments calls this from its own `main`.
int main(int count, char** arguments);

}  // namespace graphveil::cli
