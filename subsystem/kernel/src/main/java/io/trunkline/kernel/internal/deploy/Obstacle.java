package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.DeploymentState;

/** Why a version of a file cannot be loaded: for now ({@code WAITING}), or as it is ({@code FAILED}). */
record Obstacle(DeploymentState state, String problem) {
    static Obstacle failed(String problem) {
        return new Obstacle(DeploymentState.FAILED, problem);
    }

    static Obstacle waiting(String problem) {
        return new Obstacle(DeploymentState.WAITING, problem);
    }
}
