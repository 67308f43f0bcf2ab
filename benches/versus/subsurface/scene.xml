<!-- A ball and a block of wax, lit from behind: a rough boundary around a dense medium. -->
<scene version="3.0.0">
    <default name="rfilter" value="tent"/>
    <default name="sampler" value="independent"/>
    <default name="resx" value="1280"/>
    <default name="resy" value="720"/>

    <integrator type="volpath">
        <integer name="max_depth" value="256"/>
    </integrator>
    <medium type="homogeneous" id="wax">
        <rgb name="sigma_t" value="0.48 0.64 0.88"/>
        <float name="scale" value="25"/>
        <rgb name="albedo" value="0.995 0.98 0.92"/>
    </medium>
    <bsdf type="roughdielectric" id="finish">
        <string name="distribution" value="ggx"/>
        <float name="alpha" value="0.15"/>
        <float name="int_ior" value="1.45"/>
    </bsdf>
    <sensor type="perspective">
        <float name="fov" value="28"/>
        <transform name="to_world"><lookat origin="0 1.6 6" target="0 0.5 0" up="0 1 0"/></transform>
        <sampler type="$sampler"/>
        <film type="hdrfilm">
            <integer name="width" value="$resx"/>
            <integer name="height" value="$resy"/>
            <rfilter type="$rfilter"/>
        </film>
    </sensor>

    <emitter type="constant"><rgb name="radiance" value="0.25 0.28 0.33"/></emitter>
    <shape type="rectangle">
        <transform name="to_world"><lookat origin="-2 3 -2" target="0 0.5 0" up="0 1 0"/></transform>
        <emitter type="area"><rgb name="radiance" value="12 11 10"/></emitter>
    </shape>

    <shape type="sphere">
        <point name="center" value="-0.65 0.55 0"/>
        <float name="radius" value="0.55"/>
        <ref id="finish"/>
        <ref id="wax" name="interior"/>
    </shape>
    <shape type="cube">
        <transform name="to_world"><scale value="0.4 0.55 0.15"/><rotate y="1" angle="25"/><translate value="0.65 0.55 0"/></transform>
        <ref id="finish"/>
        <ref id="wax" name="interior"/>
    </shape>
    <shape type="disk">
        <transform name="to_world"><scale value="50"/><rotate x="1" angle="-90"/><translate y="-0.002"/></transform>
        <bsdf type="diffuse"><rgb name="reflectance" value="0.2 0.2 0.22"/></bsdf>
    </shape>
</scene>
