package dev.farflow.internal.core.task;

import dev.farflow.internal.core.replica.ReplicaRequest;

/** Requests an instance's inputs, until the instance next changes state. */
final class InputRequester implements ReplicaRequest.Requester {
    private final Lifecycle lifecycle;
    private final TaskInstance instance;
    private final int generation;

    InputRequester(Lifecycle lifecycle, TaskInstance instance) {
        this.lifecycle = lifecycle;
        this.instance = instance;
        this.generation = instance.generation();
    }

    @Override
    public boolean isLive() {
        return instance.generation() == generation;
    }

    /** With the last input it looks at all of them again, since one may have been lost meanwhile. */
    @Override
    public void satisfied() {
        if (isLive() && instance.state() != TaskState.BLOCKED && --instance.missingInputs == 0) {
            if (instance.state() == TaskState.STAGING) {
                lifecycle.stage(instance);
            } else {
                lifecycle.gather(instance);
            }
        }
    }

    /** An instance gives up its slots first, since making the file again may need them. */
    @Override
    public void unobtainable(ReplicaRequest request) {
        if (isLive() && instance.state() == TaskState.STAGING) {
            lifecycle.withdraw(instance);
            lifecycle.gather(instance);
        } else {
            lifecycle.obtain(request);
        }
    }

    @Override
    public void deferred(ReplicaRequest request) {
        if (isLive() && instance.state() == TaskState.GATHERING) {
            lifecycle.awaitNode(request);
        }
    }

    @Override
    public boolean willBeMadeThere(ReplicaRequest request) {
        return lifecycle.willBeMadeAt(request.file(), request.site());
    }

    /** A gang would ask again, so each member goes on alone. */
    @Override
    public void refused(ReplicaRequest request) {
        if (isLive() && instance.state() != TaskState.BLOCKED) {
            if (instance.gang != null) {
                lifecycle.gangs.useFiles(instance.gang);
            }
            lifecycle.withdraw(instance);
        }
    }
}
