package dev.farflow.internal.mesh;

import dev.farflow.internal.protocol.Mesh;
import java.io.IOException;

/** A station that this one can call with no other in between. */
interface Neighbour {
    Pipe open(Mesh.Call call) throws IOException, InterruptedException;
}
