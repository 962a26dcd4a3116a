package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.spi.DeploymentState;

/** Why a version of a file cannot be loaded: for now ({@code WAITING}), or as it is ({@code FAILED}). */
record LoadProblem(DeploymentState state, String problem) {
    static LoadProblem failed(String problem) {
        return new LoadProblem(DeploymentState.FAILED, problem);
    }

    static LoadProblem waiting(String problem) {
        return new LoadProblem(DeploymentState.WAITING, problem);
    }
}
