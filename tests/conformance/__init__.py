"""What every destination must do on each of its servers, seen through hoist-cli."""
